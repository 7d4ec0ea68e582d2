"""The commands that read an output folder. None of them changes what a stage wrote."""
