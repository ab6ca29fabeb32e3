/*
 * settings.h - changes a setting for a part of a statement.
 */
#pragma once

/* Holds until the latest NewGUCNestLevel() or owner's scope ends, or else the transaction does. */
void setting_override(const char *name, const char *value);
