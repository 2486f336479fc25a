"""What the live explorer shows. Python computes every figure; the JavaScript only draws them."""
