# shellcheck shell=bash
# Completion for kql and kql2sql. The options come from the command's own --help.

_kql_options() {
	"$1" --help | grep -oE -- '--(\[no-\])?[a-z][a-z-]*' | sed -E 's/--\[no-\](.*)/--\1\n--no-\1/'
}

# Bash gives the command, the word at the cursor and the word before it.
_kql_complete() {
	local words=
	case $3 in
	-o | --output) words='table vertical csv json' ;;
	--format) words='csv tsv scsv psv json logfmt text' ;;
	*)
		if [[ $2 == -* ]]; then
			words=$(_kql_options "$1")
		elif [ "$COMP_CWORD" = 1 ] && [ "${1##*/}" = kql ]; then
			words='load tail'
		fi
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}

complete -o default -F _kql_complete kql kql2sql
