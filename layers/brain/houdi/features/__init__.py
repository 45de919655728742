"""Everything that Houdi can do, one folder each. `houdi.app` lists them."""
