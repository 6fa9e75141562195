"""Datasets on disk: schema, manifest, writer and reader."""
