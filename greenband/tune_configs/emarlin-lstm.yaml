# eMARLIN that remembers with an LSTM
extends: emarlin
encoder: lstm
