"""The learner's commands: their own copy of the course, JupyterLab, the doctor and the model."""
