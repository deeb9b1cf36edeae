"""A document's values and captions, found once for all the witnesses."""
