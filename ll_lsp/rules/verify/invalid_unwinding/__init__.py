"""The structure of exception handling: landing pads, funclets and the edges into them."""
