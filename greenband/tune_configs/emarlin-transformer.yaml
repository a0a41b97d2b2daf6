# eMARLIN that attends to its history with a Transformer
extends: emarlin
encoder: transformer
