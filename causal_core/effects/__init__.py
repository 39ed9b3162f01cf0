"""How large is the effect of a treatment on an outcome?"""
