"""Chunks in memory: their entities, skimming, dating the release, and the dependency cache."""
