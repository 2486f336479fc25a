"""The release. It stands here, so that a checkout that is not installed knows it too."""

VERSION = "1.2.0"
