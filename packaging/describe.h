/* The files that describe the program to other programs, made from the tables in cli/. */
#ifndef PS_PACKAGING_DESCRIBE_H
#define PS_PACKAGING_DESCRIBE_H

#include "cli/commands.h"

void ps_describe_for_man(ps_buffer *out);
void ps_describe_for_bash(ps_buffer *out);
void ps_describe_for_zsh(ps_buffer *out);

#endif
