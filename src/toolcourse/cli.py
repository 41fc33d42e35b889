"""The `toolcourse` command. Each subcommand imports what it needs, so that --help is instant."""

import io
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from toolcourse.errors import CourseError
from toolcourse.instructor.grading.grades import Limits
from toolcourse.lessons import find_lesson
from toolcourse.notebook.progress import marked
from toolcourse.workspace.folder import Workspace

app = typer.Typer(
    help="A course on writing LangChain tools. Begin with `toolcourse start`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

WHERE = "The workspace. By default the one that you are in, or else my-course."
Folder = Annotated[Path | None, typer.Argument(metavar="[DIR]", help=WHERE, show_default=False)]
FolderOption = Annotated[Path | None, typer.Option("--dir", help=WHERE, show_default=False)]
Lessons = Annotated[
    str | None, typer.Option(help="Lay only these, as 00-03,07, or all. Remembered.")
]
Solutions = Annotated[
    bool | None,
    typer.Option("--solutions/--no-solutions", help="Lay the solutions too. Remembered."),
]


@app.command()
def start(
    folder: Folder = None,
    browser: Annotated[bool, typer.Option(help="Open a web browser.")] = True,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Port to listen on.")] = None,
    lessons: Lessons = None,
    solutions: Solutions = None,
) -> None:
    """Open your first unfinished lesson in JupyterLab."""
    from toolcourse.workspace.lab import open_lab

    init(folder, lessons, solutions)
    print("Starting JupyterLab. Keep this window open while you work; Ctrl+C stops it.", flush=True)
    open_lab(Workspace(folder), port, browser)


@app.command()
def init(folder: Folder = None, lessons: Lessons = None, solutions: Solutions = None) -> None:
    """Lay or update a workspace, keeping your changes."""
    print(*Workspace(folder).lay(lessons, solutions).report(), sep="\n")


@app.command()
def progress(folder: Folder = None) -> None:
    """Show what you have passed, per lesson."""
    workspace = Workspace(folder).require()
    passed, tried = marked(workspace.root, "passed"), marked(workspace.root, "tried")
    for lesson in workspace.lessons():
        core, stretch = lesson.named("core"), lesson.named("stretch")
        score = f"core {len(core & passed)}/{len(core)}"
        score += f", stretch {len(stretch & passed)}/{len(stretch)}" if stretch else ""
        stuck = [task.name for task in lesson.exercises if task.name in tried - passed]
        line = f"{'done' if core <= passed else '':4}  {lesson.number} {lesson.title:32} {score:24}"
        print(f"{line}not yet: {', '.join(stuck)}" if stuck else line.rstrip())
    following = workspace.first_unfinished()
    print(f"Next: lesson {following.number}." if following else "Every lesson is finished.")


@app.command()
def reset(
    lesson: Annotated[str, typer.Argument(help="Its number, such as 03.")],
    folder: FolderOption = None,
) -> None:
    """Get a fresh copy of a lesson. Yours is kept beside it."""
    chosen = find_lesson(lesson)
    kept = Workspace(folder).require().reset(chosen)
    print(f"{chosen.file} is fresh." + (f" Yours is now {kept.name}." if kept else ""))
    print("If it is open in JupyterLab, choose File > Reload Notebook from Disk.")


@app.command()
def doctor(folder: Folder = None) -> None:
    """Check the installation and the model.

    A live model, if you have set one, is asked one short question that needs a tool.
    """
    from toolcourse.workspace.doctor import examine

    workspace, healthy = Workspace(folder), True
    for ok, sentence in examine(workspace.root if folder or workspace.exists else Path.cwd()):
        print(f"{'ok' if ok else 'PROBLEM':8}{sentence}", flush=True)
        healthy &= ok
    raise typer.Exit(0 if healthy else 1)


@app.command()
def model(
    name: Annotated[
        str | None,
        typer.Argument(help="As anthropic:claude-haiku-4-5, an Ollama model's name, or recorded."),
    ] = None,
    url: Annotated[str, typer.Option(help="The address of the model's server.")] = "",
    folder: FolderOption = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Ask nothing. With no NAME, use a local model.")
    ] = False,
) -> None:
    """Choose a live model, free on this computer or hosted, and test it."""
    from toolcourse.workspace.choose_model import set_up

    set_up(name, url, Workspace(folder), ask=not yes)


@app.command(
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def lint(context: typer.Context) -> None:
    """Find what will make the tools in files, notebooks or folders fail."""
    from toolcourse.kit.lint.command import main  # the kit's own, which runs without the course

    raise typer.Exit(main(context.args, "toolcourse lint"))


@app.command()
def grade(
    submissions: Annotated[
        Path,
        typer.Argument(
            exists=True,
            help="A download from Canvas or Moodle, or a folder or zip with one for each learner.",
        ),
    ],
    out: Annotated[Path, typer.Option(help="Where to write the report, grades and feedback.")],
    lessons: Annotated[
        str | None, typer.Option(help="As 00-03,07. By default, those that anyone handed in.")
    ] = None,
    exercises: Annotated[
        str | None, typer.Option(help="Only these: names with commas between, core or stretch.")
    ] = None,
    names: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A CSV file of username,name,email."),
    ] = None,
    one_learner: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="This folder or zip is one person's. May be repeated."),
    ] = None,
    allow_unconfined: Annotated[
        bool,
        typer.Option(
            "--allow-unconfined", help="Where learners' code cannot be confined, run it as you."
        ),
    ] = False,
    workers: Annotated[int | None, typer.Option(min=1, help="By default, one a core.")] = None,
    cell_seconds: Annotated[float, typer.Option(min=1, max=3600)] = Limits.cell_seconds,
    notebook_seconds: Annotated[float, typer.Option(min=1)] = Limits.notebook_seconds,
    memory_mb: Annotated[int, typer.Option(min=512, help="Linux only.")] = Limits.memory_mb,
) -> None:
    """Grade a class's notebooks.

    This runs the learners' code. On Linux it is kept away from your files and the network.
    """
    from toolcourse.instructor.grading import marking, report
    from toolcourse.instructor.grading.names import read_names

    options = marking.Options(
        lessons=lessons,
        exercises=exercises,
        people=read_names(names) if names else {},
        one_learner=one_learner or [],
        limits=Limits(cell_seconds, notebook_seconds, memory_mb),
        workers=workers,
        allow_unconfined=allow_unconfined,
    )
    report.prepare(out, submissions)
    results = marking.grade_class(submissions, options)
    report.write(out, results)
    print(report.summary(out, results))


@app.command()
def timetable(
    length: Annotated[
        str | None, typer.Option(help="Of each day, with its breaks: as 90m or 2h30.")
    ] = None,
    days: Annotated[
        int | None, typer.Option(min=1, max=100, help="By default 1, if you give a length.")
    ] = None,
    lessons: Annotated[str, typer.Option(help="As 00-03,07. Those that fit are taken.")] = "all",
    known: Annotated[str | None, typer.Option(help="Lessons that the class has done.")] = None,
    start: Annotated[
        datetime, typer.Option(formats=["%H:%M"], show_default="09:00", help="When a day starts.")
    ] = datetime(2000, 1, 1, 9),
) -> None:
    """Plan a workshop of any length, with each lesson's prerequisites."""
    from toolcourse.instructor import timetable as planner
    from toolcourse.lessons import select

    course, wanted, done = select("all"), select(lessons), select(known) if known else []
    minutes = planner.parse_length(length) if length else planner.FULL_DAY
    plan = planner.fit(wanted, course, minutes, days or (1 if length else planner.MAX_DAYS), done)
    table = planner.as_markdown(plan, start.hour * 60 + start.minute)
    print(table, *planner.remarks(plan, wanted, course, done), sep="\n\n")


@app.command()
def bundle(
    platform: Annotated[str, typer.Argument(help="windows, macos, macos-intel, linux, linux-arm")],
    python: Annotated[
        list[str] | None, typer.Option(help="Such as 3.12; may be repeated. By default, all.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the zip.")] = Path("dist"),
) -> None:
    """Pack the course to be installed with no network."""
    from toolcourse.instructor.bundle import PYTHONS, build_bundle

    archive = build_bundle(platform, python or PYTHONS, out)
    print(f"Wrote {archive} ({archive.stat().st_size / 1e6:.0f} MB). Unpack it, and run start.py.")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe cannot hold every path
    try:
        app()
    except CourseError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(
            f"Cannot use {error.filename}: {error.strerror}." if error.filename else str(error)
        )
