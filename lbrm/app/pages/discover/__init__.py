"""The Discover page: are the labels and the hierarchy any good, and can one be learned?"""
