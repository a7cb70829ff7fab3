import streamlit as st

st.title("Recognize")
