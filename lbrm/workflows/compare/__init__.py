"""Which rule is best, and is the difference real?"""
