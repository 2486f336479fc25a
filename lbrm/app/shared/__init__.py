"""What every page uses: the frame, the address, and widgets."""
