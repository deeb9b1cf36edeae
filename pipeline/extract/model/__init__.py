"""The language model as a witness: what it is asked, and how far it is believed."""
