"""Streamlit components, and each visitor's workspace."""
