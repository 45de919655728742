"""Searching the web and reading its pages."""

import warnings

# Importing trafilatura makes urllib3 ask for a SOCKS library, for downloads that Houdi never has it make.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")
