import streamlit as st

st.title("Find text")
