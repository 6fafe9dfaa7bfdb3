mod admission;
mod cases;
mod fixtures;
mod in_the_way;
mod proposed;
mod stored;
mod without_pods;
