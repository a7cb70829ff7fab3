"""The least that a Streamlit page with a slider can do."""

import streamlit as st

st.text(st.slider("Bare", 0, 100, 50, key="bare"))
