"""The test runner behind test/run."""
