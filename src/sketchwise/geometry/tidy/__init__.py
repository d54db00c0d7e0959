"""The stages of tidying a page. `finding` runs them in order; docs/tidy.md says what each does."""
