"""What turns sentences into scored hypotheses: CTranslate2, torch, and other people's models. Also the export."""
