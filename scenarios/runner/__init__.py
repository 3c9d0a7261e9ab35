"""Records Java programs with planted faults and checks what culprit says about them."""
