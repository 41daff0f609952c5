-- Deletes a stream, and gives 1 if it did. Given a time, it spares one that is newer or followed.
local head, log, index, owned, channel = unpack(KEYS)
local publish, stream, notice, unused_since = unpack(ARGV)

local written = redis.call('ZSCORE', index, stream)
if not written or unused_since and tonumber(written) >= tonumber(unused_since) then
  return 0
end
if redis.call(publish, channel, notice) > 0 and unused_since then
  return 0
end
redis.call('UNLINK', head, log)
redis.call('ZREM', index, stream)
redis.call('SREM', owned, stream)
return 1
