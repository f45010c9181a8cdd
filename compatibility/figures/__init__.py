"""`agent.figures`: the check of figures alone, which `agent.answer_check` has replaced."""
