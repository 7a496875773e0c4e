"""Rules about the RUN and check lines of a lit test. A file is named for its code."""
