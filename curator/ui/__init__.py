"""The Streamlit app. A page loads, calls one service and draws the result."""
