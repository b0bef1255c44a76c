"""The texts of a small pipeline, right and wrong."""

LEDGER = [{"id": "ledger", "text": "The depot handled 5,400 parcels in March and 5,000 parcels in February."}]
RIGHT = "- Parcels in March: 5,400\n- Parcels in February: 5,000"
WRONG = "- Parcels in March: 7,400\n- Parcels in February: 5,000"
GROWTH = "Growth in parcels: (5,400 - 5,000) / 5,000 = 8%"
WRONG_GROWTH = "Growth in parcels: (7,400 - 5,000) / 5,000 = 48%"
