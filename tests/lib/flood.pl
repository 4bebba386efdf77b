# flood.pl DIR: answers each request with what the shell script DIR/reply prints, status line and
# all, on a free loopback port that it writes to DIR/port.
use strict;
use warnings;
use IO::Socket::INET;

chdir $ARGV[0] or die;
my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 8) or die;
open(my $port, '>', 'port') or die;
syswrite $port, $server->sockport;
while (my $peer = $server->accept) {
    my $head = do { local $/ = "\r\n\r\n"; <$peer> } // next;
    print $peer "HTTP/1.1 100 Continue\r\n\r\n" if $head =~ /^Expect:/m;
    my $body;
    read($peer, $body, $head =~ /^Content-Length: (\d+)/m ? $1 : 0);
    open(STDOUT, '>&', $peer) or die;
    system('sh reply 2>/dev/null');
    open(STDOUT, '>', '/dev/null') or die;
}
