-- Makes a node the writer of a stream, unless the writer is no longer the one that was seen.
local head, channel = KEYS[1], KEYS[5]
local publish, node, notice, seen = unpack(ARGV)

if redis.call('HGET', head, 'writer') == (seen or false) then
  redis.call('HSET', head, 'writer', node)
  if redis.call('HEXISTS', head, 'commits') == 0 then
    -- The write that it is claimed for may be refused, and must then leave nothing behind.
    redis.call('EXPIRE', head, 60)
  end
  redis.call(publish, channel, notice)
end
