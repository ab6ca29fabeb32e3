# Everything is built under build/. This file works before PostgreSQL is installed; the PGXS
# build is mk/extension.mk.
PG_CONFIG ?= pg_config
PREFIX ?= /usr/local
export PG_CONFIG PREFIX

LOGS_AM_VERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" logs_am.control)
export LOGS_AM_VERSION

.PHONY: all extension install install-extension install-commands uninstall installcheck clean
all: extension commands

include mk/programs.mk
include mk/tasks.mk

# One folder per server version, so that switching PG_CONFIG never mixes objects.
EXTENSION_BUILD = build/pg$(shell $(PG_CONFIG) --version | sed -E 's/^PostgreSQL ([0-9]+).*/\1/')
PGXS_MAKE = mkdir -p $(EXTENSION_BUILD) && \
	$(MAKE) --no-print-directory -C $(EXTENSION_BUILD) -f ../../mk/extension.mk

extension:
	+@$(PGXS_MAKE) all

install: install-extension install-commands

install-extension: extension
	+@$(PGXS_MAKE) install

SHARE = $(DESTDIR)$(PREFIX)/share
COMMAND_NAMES = $(notdir $(COMMANDS))

install-commands: commands
	install -D -t '$(DESTDIR)$(PREFIX)/bin' $(COMMANDS)
	install -D -m 644 -t '$(SHARE)/man/man1' $(COMMAND_NAMES:%=packaging/man/%.1)
	for name in $(COMMAND_NAMES); do \
		install -D -m 644 packaging/completion/kql.bash '$(SHARE)/bash-completion/completions/'$$name; \
	done
	install -D -m 644 packaging/completion/kql.zsh '$(SHARE)/$(ZSH_FOLDER)/_kql'

# Debian's zsh looks in one folder under /usr, and in another under /usr/local.
ZSH_FOLDER = zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)

uninstall:
	+@$(PGXS_MAKE) uninstall
	rm -f $(COMMAND_NAMES:%='$(DESTDIR)$(PREFIX)/bin/%') $(COMMAND_NAMES:%='$(SHARE)/man/man1/%.1') \
		$(COMMAND_NAMES:%='$(SHARE)/bash-completion/completions/%') '$(SHARE)/$(ZSH_FOLDER)/_kql'

installcheck:
	+@$(PGXS_MAKE) installcheck

clean:
	rm -rf build dist
