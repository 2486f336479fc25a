"""The product's operations. Each folder holds one: its numbers, its words and its charts."""
