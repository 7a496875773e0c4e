"""The engine that runs the rules, and what they are made of. It knows no one rule."""
