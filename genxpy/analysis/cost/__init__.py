"""An estimate of the Gen instructions that Intel's compiler makes of the IR."""
