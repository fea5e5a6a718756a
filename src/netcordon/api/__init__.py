"""The whole product in a few calls, each taking files, plain data or objects alike."""
