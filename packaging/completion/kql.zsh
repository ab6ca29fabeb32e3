#compdef kql kql2sql
# The options come from the command's own --help.
_arguments '*:file:_files' --
