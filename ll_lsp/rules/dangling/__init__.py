"""Rules for names that mean nothing, two things or the wrong thing, and for broken control flow."""
