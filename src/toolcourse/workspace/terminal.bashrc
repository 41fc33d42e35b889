# JupyterLab's terminal reads this in place of ~/.bashrc. The course's commands are put first
# afterwards, because conda and pyenv put their own Python first there.
if [ -f ~/.bashrc ]; then . ~/.bashrc; fi
export PATH="$COURSE_SCRIPTS:$PATH"
