"""Is one study or policy better than another?"""
