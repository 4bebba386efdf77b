/* command.h - nomad run. It stands to a command as slurmstepd does to a step: it starts and reaps
 * it, and tells a sampler, so nothing that happens to the sampler can reach the command. */
#ifndef COMMAND_H
#define COMMAND_H

int command_main(int argc, char **argv);

#endif
