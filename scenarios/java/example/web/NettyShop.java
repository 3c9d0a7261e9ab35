package example.web;

import example.support.Program;
import example.support.Work;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/** An HTTP server on Netty. The argument is the number of requests to wait for. */
public final class NettyShop extends SimpleChannelInboundHandler<LastHttpContent> {
  @Override
  protected void channelRead0(ChannelHandlerContext context, LastHttpContent request) {
    Program.step();
    Work.compute(1);
    HttpResponse response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
    HttpUtil.setContentLength(response, 0);
    context.executor().schedule(() -> context.writeAndFlush(response), 100, TimeUnit.MILLISECONDS);
  }

  private static final class Pipeline extends ChannelInitializer<Channel> {
    @Override
    protected void initChannel(Channel channel) {
      channel.pipeline().addLast(new HttpServerCodec(), new NettyShop());
    }
  }

  public static void main(String[] args) throws Exception {
    int requests = Integer.parseInt(Program.begin(args));
    ServerBootstrap bootstrap = new ServerBootstrap();
    bootstrap.group(new NioEventLoopGroup(1), new NioEventLoopGroup(8));
    bootstrap.channel(NioServerSocketChannel.class).childHandler(new Pipeline());
    Channel server = bootstrap.bind("127.0.0.1", 0).sync().channel();
    Program.listening(((InetSocketAddress) server.localAddress()).getPort());
    Program.readyAfterSteps(requests);
    server.closeFuture().sync();
  }
}
