# Three quarters of the work is in heavy, and one in light. Then it makes garbage.
@noinline function heavy(x)
    for _ in 1:3000
        x = x * 6364136223846793005 + (x >>> 29)
    end
    x
end

@inline function light(x)
    for _ in 1:1000
        x = x * 6364136223846793005 + (x >>> 29)
    end
    x
end

function work(rounds)
    x = 1
    for i in 1:rounds
        x = light(heavy(x + i))
    end
    x
end

@noinline function litter(count)
    kept = [Ref(i) for i in 1:count]
    GC.gc()
    length(kept)
end

println(work(parse(Int, ARGS[1])))
litter(1000000)
