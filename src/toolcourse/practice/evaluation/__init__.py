"""Lesson 16's evaluation: jobs, tool sets, and what runs and draws them."""

from toolcourse.practice.evaluation.charts import plot_scores
from toolcourse.practice.evaluation.jobs import shop_jobs
from toolcourse.practice.evaluation.live import saving_model
from toolcourse.practice.evaluation.runner import attempt
from toolcourse.practice.evaluation.toolsets import tool_sets

__all__ = ["attempt", "plot_scores", "saving_model", "shop_jobs", "tool_sets"]
