"""Looks: any bash script, run over the whole machine where it can change nothing and open no secret."""
