"""The tabs of the demo page."""
