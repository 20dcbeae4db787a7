"""Static checks of assembly. `driver.CHECKS` lists them."""
