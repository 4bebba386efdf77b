/* daemon.h - the sampler as the plugin starts it, with the descriptors of message.h. */
#ifndef DAEMON_H
#define DAEMON_H

int daemon_main(int argc, char **argv);

#endif
