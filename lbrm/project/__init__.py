"""A project's memory: its batches, queues, decisions and rounds, in one folder."""
