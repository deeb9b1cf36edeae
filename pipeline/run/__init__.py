"""Where the stages meet. `api` is the way in; `session` has the order of a run, and `corrections` what people do."""
