"""From saved ranks to metrics, intervals and tests."""
