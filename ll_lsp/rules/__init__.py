"""One module per rule or close family: code, explanation, check and fixes."""
